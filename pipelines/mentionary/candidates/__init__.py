"""Which entities could a mention mean? These modules look each span up, and shortlist its candidates."""
