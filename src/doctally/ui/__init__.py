"""The web app. The pages hold the layout; the parts they share are here."""
