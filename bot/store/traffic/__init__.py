"""What replicas share about their traffic with GitHub."""
