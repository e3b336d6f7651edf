"""What lies close to some genes: random walks, communities and disease neighbourhoods."""
