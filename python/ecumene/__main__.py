from ecumene.cli import main

main()
