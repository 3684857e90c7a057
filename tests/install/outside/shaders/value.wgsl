const VALUE = 7u;
