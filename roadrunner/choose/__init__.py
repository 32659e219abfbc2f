"""`pick`, `--like` and `--want`: columns chosen with one more piece of evidence."""
