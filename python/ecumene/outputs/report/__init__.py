"""`ecumene report`: one offline HTML file. Each workflow writes its own section."""
