"""What stands for a currency beside an amount."""

from roadrunner.page.regexes import regex

# ISO 4217: the currencies in use at some time since 2016.
CODES = frozenset(
    "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BYR BZD CAD CDF"  # noqa: SIM905
    " CHF CLP CNY COP CRC CUC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD"
    " HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD"
    " MAD MDL MGA MKD MMK MNT MOP MRO MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN"
    " PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SLL SOS SRD SSP STD STN SVC SYP SZL THB TJS TMT TND TOP"
    " TRY TTD TWD TZS UAH UGX USD UYU UZS VED VEF VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG ZWL".split()
)
# Before a bare number these are mostly something else: `TOP 10`, `AMD 7950`, `PHP 8`.
ALSO_WORDS = frozenset("ALL AMD BOB CUP GEL MAD MOP PEN PHP SOS STD TOP TRY".split())  # noqa: SIM905
NAMES = frozenset(
    "RMB kr kr. Kr Kr. zł Kč Ft lei Lei лв лв. руб руб. р. грн грн. тг дин. Rs Rs. Rp Rp. RM Fr. TL KSh Ksh S/ S/. đ"  # noqa: SIM905
    " 円 元 원 บาท ر.س د.إ ج.م تومان ریال euro euros Euro Euros".split()
)
# Unicode's currency symbols, for use inside a character class.
SIGNS = "$¢£¤¥֏؋৳฿៛\u20a0-\u20c0﷼＄￠￡￥￦"
# Letters before a sign name a country, as in `US$`. Others multiply the amount, as in `M€`.
_SIGN = regex(rf"[{SIGNS}]|(?:A|AR|AU|C|CA|CDN|CL|CN|COL|HK|JP|MX|Mex|NT|NZ|R|RD|S|SG|US) ?[$¥]|E£")


def is_currency(text: str) -> bool:
    """A sign such as `€` or `US$`, a code or name such as `EUR`, or both, as in `$5 CAD`."""
    sign, _, code = text.rpartition(" ")
    if code in CODES or code in NAMES:
        return not sign or bool(_SIGN.fullmatch(sign))
    return bool(_SIGN.fullmatch(text))
