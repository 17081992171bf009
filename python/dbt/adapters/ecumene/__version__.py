from ecumene import __version__

version = __version__
