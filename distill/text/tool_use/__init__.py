"""The shapes of tool calls and their replies: names, commands, references and errors."""
