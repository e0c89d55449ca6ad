from w2v_cli.cli.app import main

main()
