"""Parts run on Dask workers, and go on after a kill. No other code knows Dask."""
