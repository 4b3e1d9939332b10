from miscast.cli import main

main()
