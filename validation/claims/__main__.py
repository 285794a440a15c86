"""Check every claim: python -m validation.claims > docs/proofs/claims.md"""

import sys

from validation.claims.page import claims_page
from validation.claims.verification import verify

if __name__ == "__main__":
    verification = verify()
    sys.stdout.buffer.write(claims_page(verification).encode())
    sys.exit(0 if verification.passed else 1)
