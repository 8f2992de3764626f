"""Looking after a collection: browsing, editing with undo, and reviewing."""
