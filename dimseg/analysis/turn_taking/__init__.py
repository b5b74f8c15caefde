"""Turn-taking after Heldner & Edlund (2010): talkspurts, their transitions, and a summary."""
