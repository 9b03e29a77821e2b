"""From a copied curl command to a target's settings. The command is read as text, and never run."""
