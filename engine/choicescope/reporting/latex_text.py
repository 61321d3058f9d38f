"""Plain text as LaTeX that prints that very text."""

import re
import unicodedata
from itertools import groupby

from choicescope.reporting.fitting import runs_leftward, scripts

_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",  # the default roman font has no straight one
    "\t": " ",
    "\n": r"\newline{}",
    "\u00a0": "~",
    **dict.fromkeys("\u2009\u202f", r"\,"),
    **dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\ufeff", ""),  # which have no shape
}
_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho "
    "varsigma sigma tau upsilon varphi chi psi omega"
)
_COMMANDS = (
    "Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Υ Upsilon Φ Phi Ψ Psi Ω Omega µ mu "
    "ϵ epsilon ϕ phi ≥ geq ≤ leq ≠ neq ≈ approx ≡ equiv ∼ sim ∝ propto × times ÷ div ± pm "
    "· cdot ∞ infty → rightarrow ← leftarrow ↔ leftrightarrow ⇒ Rightarrow ↑ uparrow ↓ downarrow "
    "≻ succ ≺ prec ≽ succeq ⪰ succeq ∈ in ∉ notin ⊂ subset ⊆ subseteq ∪ cup ∩ cap ∅ emptyset "
    "∑ sum ∏ prod ∫ int √ surd ∂ partial ℓ ell ⌈ lceil ⌉ rceil ⌊ lfloor ⌋ rfloor ∀ forall ∃ exists"
)
_WORDS = _COMMANDS.split()
_MATH = {
    **{chr(ord("α") + at): f"\\{name}" for at, name in enumerate(_GREEK.split())},
    **{sign: f"\\{name}" for sign, name in zip(_WORDS[::2], _WORDS[1::2], strict=True)},
    **{"ο": "o", "−": "-", "<": "<", ">": ">", "′": "{}'"},
}
# Beyond ASCII, what pdflatex sets with T1 fonts.
_LATIN = re.compile("(?![ĦħĸĿŀŉŦŧſ])[\u00a0-\u017fȘșȚț–—‘’‚“”„†‡•…‰‹›€™]")
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar"}

OTHER = "Other"  # the script of letters and signs that belong to none of those that are named
# For each script the fonts to try: Noto's, then one that comes with Windows, then with macOS.
_FONTS = {
    "Arabic": ("Noto Naskh Arabic", "Arial"),
    "Chinese": ("Noto Serif CJK SC", "SimSun", "Songti SC"),
    "Hebrew": ("Noto Serif Hebrew", "Arial"),
    **dict.fromkeys(("Cyrillic", "Greek", OTHER), ("Noto Serif", "Times New Roman")),
}


def escape(text: str) -> str:
    r"""Greek letters and signs become math. Other scripts go in \inArabic{...} and the like."""
    if text.isascii():
        return _plain(text)
    parts = []
    for script, run in scripts(unicodedata.normalize("NFC", text)):
        formula = script == "Greek" and all(sign in _MATH or not sign.isalpha() for sign in run)
        parts.append(("" if formula else script, run))
    runs = [
        (script, "".join(run for _, run in group))
        for script, group in groupby(parts, lambda part: part[0])
    ]
    return "".join(_in(script, run) if script else _plain(run) for script, run in runs)


def definitions(source: str) -> list[str]:
    """A command for each script that the source uses. One that the paper defines is left alone."""
    lines = []
    for script in sorted(set(re.findall(r"\\in([A-Z][a-z]+)\{", source))):
        *first, last = _FONTS.get(script, (f"Noto Serif {script}",))
        shaped = script not in (OTHER, "Chinese", "Cyrillic", "Greek")
        choose = rf"\fontspec[Script={script}]" if shaped else r"\fontspec"
        font = f"{choose}{{{last}}}"
        for name in reversed(first):
            font = rf"\IfFontExistsTF{{{name}}}{{{choose}{{{name}}}}}{{{font}}}"
        lines.append(rf"\ifdefined\in{script}\else\protected\gdef\in{script}#1{{{{{font}#1}}}}\fi")
    if r"\beginR" in source:
        lines.append(r"\TeXXeTstate=1 % for writing from right to left")
    return lines


def _in(script: str, run: str) -> str:
    leftward = runs_leftward(run)
    signs = [_ESCAPES.get(sign, sign) if sign.isascii() else sign for sign in run]
    text = (r"\allowbreak{}" if script == "Chinese" and len(run) > 8 else "").join(signs)
    text = rf"\in{script}{{{text}}}"
    return rf"\leavevmode\beginR{text}\endR{{}}" if leftward else text


def _plain(text: str) -> str:
    signs = re.findall(f"(?s).[{''.join(_ACCENTS)}]?", text)
    parts = []
    for math, group in groupby(((_math(sign), sign) for sign in signs), lambda x: bool(x[0])):
        if math:
            formula = " ".join(form for form, _ in group)
            parts.append("$" + re.sub(r"\} \{\}[\^_]\{", "", formula) + "$")
        else:
            parts += [_letter(each) for _, sign in group for each in sign]
    # A \\ would take a first [ or * as its own, and two hyphens or quotes would join into one sign.
    return re.sub(r"^ *(?=[\[*])|([-,'])(?=\1)", r"\g<0>{}", "".join(parts))


def _math(sign: str) -> str:
    if len(sign) > 1:
        base = _MATH.get(sign[0], sign[0] if sign[0].isascii() and sign[0].isalpha() else "")
        return base and rf"\{_ACCENTS[sign[1]]}{{{base}}}"
    if sign in _MATH or sign.isascii():
        return _MATH.get(sign, "")
    level = {"<super>": "^", "<sub>": "_"}.get(unicodedata.decomposition(sign).partition(" ")[0])
    base = unicodedata.normalize("NFKC", sign)
    known = sign not in "ªº" and len(base) == 1 and (base.isascii() or base in _MATH)
    return f"{{}}{level}{{{_MATH.get(base, base)}}}" if level and known else ""


def _letter(sign: str) -> str:
    if sign in _ESCAPES or sign.isascii() or _LATIN.match(sign):
        return _ESCAPES.get(sign, sign)
    return rf"\in{OTHER}{{{sign}}}"
