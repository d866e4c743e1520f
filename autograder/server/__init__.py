"""`uat serve`: pages and routes. The rules of marking are in the folders below it."""
