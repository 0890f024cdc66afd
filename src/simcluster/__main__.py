from simcluster.cli import main

main()
