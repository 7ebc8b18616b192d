from doctally.cli import main

main()
