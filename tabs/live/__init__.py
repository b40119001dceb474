"""The page's transport: visits, runs, the queue and the routes. It knows no kind of result."""
