"""The languages of reports. Each but English has a folder of messages here."""
