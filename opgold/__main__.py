from opgold.cli import main

main()
