"""The method, on arrays of embeddings. It knows nothing of studies or stores."""
