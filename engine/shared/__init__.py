"""What features share: options, the sources of pictures, poles, notes and methods sentences."""
