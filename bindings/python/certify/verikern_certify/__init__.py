"""The checker that `verikern certify` and `verikern replay` run: bin/verikern."""
