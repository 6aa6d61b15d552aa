"""``python -m pkip_weka`` runs the command."""

from pkip_weka.cli.main import main

if __name__ == "__main__":
    main()
