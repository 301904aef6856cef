"""A trained classifier as a file: as small as it may be, in our form or in fastText's."""
