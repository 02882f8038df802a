"""A shop, a mail client and an issue tracker, on Flask."""
