"""The step that makes strategies of everybody's runs."""
