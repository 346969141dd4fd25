# Shell completions.
