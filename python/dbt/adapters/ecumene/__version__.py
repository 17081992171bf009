from ecumene.common.version import __version__

version = __version__
