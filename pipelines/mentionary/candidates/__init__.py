"""Which entities could a mention mean, if the wiki does not know it as it is written?"""
