"""Why a model gave a risk: Shapley values, LIME and heat maps."""
