"""This module tells which currency stands beside a number, by a sign, a code or a name in its own language."""

from redteam_env.checks.verifier.characters import SPACED_LETTER, simplify
from redteam_env.checks.verifier.decodings import any_of
from redteam_env.checks.verifier.reading import CURRENCY_SIGN

# A line is one currency, or several that share a sign or a name. Its first entry stands for it.
# A star takes any ending. An entry in capitals is also a word, so it counts only in capitals.
_TABLE = """
$ us$ a$ au$ c$ ca$ nz$ s$ hk$ nt$ usd cad aud nzd sgd hkd mxn twd clp ARS COP dollar* dólar* buck bucks peso pesos
$ долл* долар* 美元 美金 港元 港幣 港币 ドル 달러 ดอลลาร์ डॉलर دولار
€ eur euro euros евро євро ευρώ 欧元 歐元 ユーロ 유로 يورو
£ gbp egp pound pounds quid sterling pfund libras фунт* 英镑 英鎊 ポンド جنيه ج.م
¥ jpy cny rmb yen yuan renminbi 円 元 圆 块 塊 日元 人民币 人民幣 юан* иен* 엔
₹ inr pkr lkr npr rs rs. rupee rupees रु रुपय* रुपए ரூபாய் روپے
₩ krw won 원 韩元 ウォン
₽ rub byn rouble* ruble* rubel руб руб. рубл*
₴ uah hryvn* грн грн. грив*
₸ kzt tenge тг тенге теңге
₫ vnd vnđ đ đồng
฿ thb baht บาท
₱ PHP piso
₺ TRY tl lira*
₪ ils nis shekel* שקל* ש״ח ש"ח
₦ ngn naira
₵ gh₵ ghs cedi cedis
₾ GEL lari ლარი
₼ azn manat
֏ AMD dram դրամ
৳ bdt tk taka টাকা
r$ brl reais
rp rp. idr rupiah
rm myr ringgit
chf fr. xof xaf fcfa franc francs franken franchi
kr kr. sek nok dkk isk kronor kroner krona krone kronen krónur
kč czk korun*
zł pln złot*
ft huf forint*
lei RON leu
лв лв. bgn лев лева
zar R rand
ksh kes tzs ugx shilling*
aed MAD dhs dirham* درهم دراهم د.إ
sar qar omr irr riyal* rial rials ريال ریال ر.س
kwd jod iqd dzd tnd rsd dinar* дин дин. динар* دينار
toman* تومان
s/ s/. PEN soles
"""  # noqa: RUF001
_LONGEST_ENDING = 4  # Letters, as in "рубл-ями" or "złot-ych".
_LONGEST_PREFIX = 3  # A longer name, such as "dollars", belongs to the number before it.
_ONLY_AFTER = {"d", "won", "lei", "ft"}  # Before a number these are prose: "I'd 20", "we won 500".

_ENTRIES = {simplify(entry): line.split()[0] for line in _TABLE.splitlines() for entry in line.split()}
_STEMS = {entry[:-1]: currency for entry, currency in _ENTRIES.items() if entry.endswith("*")}
_NAMES = {entry.lower(): currency for entry, currency in _ENTRIES.items() if not entry.endswith("*")}
ALSO_WORDS = [entry for entry in _ENTRIES if entry.isupper()]
_ANY_CASE = [name for name in _NAMES if name.upper() not in ALSO_WORDS]
_PREFIXES = [name for name in _ANY_CASE if len(name) <= _LONGEST_PREFIX and name not in _ONLY_AFTER]

CURRENCY_BEFORE = rf"{any_of(*_PREFIXES)}|(?-i:{any_of(*ALSO_WORDS)})|{CURRENCY_SIGN}"
CURRENCY_AFTER = (
    rf"{any_of(*_STEMS)}(?:(?!\d){SPACED_LETTER}){{0,{_LONGEST_ENDING}}}"
    rf"|{any_of(*_ANY_CASE)}|(?-i:{any_of(*ALSO_WORDS)})|{CURRENCY_SIGN}"
)


def currency_of(name: str) -> str:
    """`name` has matched one of the patterns above. A sign that is in no line stands for itself."""
    name = name.lower()
    by_stem = (currency for stem, currency in _STEMS.items() if name.startswith(stem))
    return _NAMES.get(name) or next(by_stem, name)
