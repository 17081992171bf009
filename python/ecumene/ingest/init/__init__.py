"""`ecumene init`: a first study file, drafted from the files in a folder."""
