"""Which candidate wins, where users, antecedents and models disagree, and how sure is that?"""
