from deskwork.cli.main import main

main()
