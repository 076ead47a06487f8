"""STEP, through Open CASCADE. Call `tessellate` only through `isolated`."""

import re

# Both are free of the part's size: a share of each edge's length, and twice the radians between facets.
_DEFLECTION, _ANGLE = 0.01, 0.15

# Open CASCADE opens the files that documents name. These, by long and short names, attach documents.
_REFERENCE = re.compile(
    rb"\b(?:DOCUMENT_FILE|DCMFL|APPLIED_DOCUMENT_REFERENCE|APDCRF|APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT"
    rb"|AEIA|PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS|PDWAD)\b",
    re.IGNORECASE,
)
_DOCUMENTED_PRODUCT = re.compile(
    rb"PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS(\s*\([^;]{0,4096}?),\s*\([#\d,\s]*\)\s*\)\s*;"
)


def tessellate(text: bytes) -> tuple[bytes, bool]:
    """A GLB in metres, and whether the file refers to others, which stay unread."""
    import cascadio

    text, products = _DOCUMENTED_PRODUCT.subn(rb"PRODUCT_DEFINITION\1);", text)
    text, references = _REFERENCE.subn(b"LEFT_OUT", text)
    # On one thread, the order of the output cannot vary.
    glb = cascadio.load(
        text, tol_linear=_DEFLECTION, tol_angular=_ANGLE, tol_relative=True, use_parallel=False
    )
    return glb, bool(products or references)
