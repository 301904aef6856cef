from w2v.cli.main import main

main()
