from voicemill.cli import main

main()
