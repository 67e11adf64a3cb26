"""The village: characters who gather, craft, talk and trade, pushed to browsers tick by tick."""
