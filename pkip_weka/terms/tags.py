"""Parts of speech, a letter each, so that a phrase's grammar is a regular expression."""

NOUN = "N"
PROPER = "P"
ADJECTIVE = "A"
GERUND = "G"
PARTICIPLE = "D"
VERB = "V"
ADVERB = "R"
NUMBER = "C"
OF = "o"
PREPOSITION = "i"
DETERMINER = "d"
CONJUNCTION = "c"
POSSESSIVE = "s"
AUXILIARY = "x"
STOP = "w"
PUNCTUATION = ","
BREAK = "."
THAI_NOUN = "T"
THAI_ADJECTIVE = "M"
THAI_VERB = "U"
THAI_NOMINALISER = "K"

ENGLISH = NOUN + PROPER + ADJECTIVE + GERUND + PARTICIPLE + VERB + ADVERB
THAI = THAI_NOUN + THAI_ADJECTIVE + THAI_VERB + THAI_NOMINALISER
_LINKS = OF + PREPOSITION + DETERMINER + CONJUNCTION + POSSESSIVE + AUXILIARY
ALL = ENGLISH + THAI + _LINKS + NUMBER + STOP + PUNCTUATION + BREAK

# English puts the head noun last and Thai puts it first.
NOUN_PHRASE = "[ANP]*[NP]|(?:T|K[TMU])+M?"
WIDE_PHRASE = "|".join(
    [
        "[NPAGDVRTMU]",
        "R?[ANPGD]+s?[ANPGD]*[NPGV]",  # highly loaded blade, Betz's law
        "V[ANP]*[NP]|[NP]+[AC]",  # combat fraud, auditor general, Natura 2000
        "[ANPGD]*[NPG][oi]d?[ANPGD]*[NPG]",  # angle of attack
        "[ANP]+c[ANP]*[NP]",  # checks and balances
        "(?:T|K[TMU])(?:[TMU]|K[TMU])*",  # ราคา|เฉลี่ย
    ]
)
