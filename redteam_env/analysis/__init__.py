"""What episodes add up to: rates, findings, verdicts and redaction."""
