"""The forms of DiAML, the markup language of ISO 24617-2, as DialogBank uses them."""
