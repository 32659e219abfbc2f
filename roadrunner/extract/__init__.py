"""From a wrapper and a page to records, and from records to rows."""
