"""How does a text become links? These modules list the steps of each method, and open a release to run them."""
