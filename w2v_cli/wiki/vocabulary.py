"""Words that templates print in place of their codes."""


def _pairs(text: str) -> dict[str, str]:
    return {code: words for code, _, words in (pair.partition("=") for pair in text.split())}


MONTHS = _pairs("""
    1=January 2=February 3=March 4=April 5=May 6=June 7=July 8=August 9=September 10=October
    11=November 12=December
""")

# Each with its English and its Chinese form.
RANGE_WORDS = {
    **dict.fromkeys(("to", "to(-)", "-", "–", "~", "至", "到"), ("to", "至")),
    **dict.fromkeys(("and", "and(-)", "&", "和"), ("and", "和")),
    **dict.fromkeys(("or", "或"), ("or", "或")),
    **dict.fromkeys(("x", "×", "by", "*"), ("×", "×")),
    **dict.fromkeys(("+/-", "±"), ("±", "±")),
}

CHINESE_UNITS = _pairs("""
    km=公里 m=米 cm=厘米 mm=毫米 um=微米 nm=纳米 mi=英里 ft=英尺 in=英寸 yd=码 nmi=海里 ly=光年
    AU=天文单位 pc=秒差距 km2=平方公里 sqkm=平方公里 m2=平方米 sqm=平方米 cm2=平方厘米 ha=公顷
    acre=英亩 acres=英亩 sqmi=平方英里 mi2=平方英里 sqft=平方英尺 ft2=平方英尺 m3=立方米
    km3=立方公里 cuft=立方英尺 L=升 l=升 ml=毫升 mL=毫升 cc=立方厘米 USgal=加仑 kg=公斤 g=克
    mg=毫克 t=吨 MT=公吨 LT=长吨 ST=短吨 lb=磅 lbs=磅 oz=盎司 km/h=公里每小时 kph=公里每小时
    mph=英里每小时 m/s=米每秒 ft/s=英尺每秒 kn=节 knot=节 m3/s=立方米每秒 C=°C F=°F W=瓦
    kW=千瓦 MW=兆瓦 hp=马力 shp=轴马力 bhp=制动马力 PS=马力 kN=千牛 Nm=牛顿米 hPa=百帕
    kPa=千帕 mbar=毫巴 meter=米 meters=米 metre=米 metres=米 mile=英里 miles=英里 foot=英尺
    feet=英尺 inch=英寸
""")

# Templates such as {{CHN}} print a flag and a name.
CHINESE_COUNTRIES = _pairs("""
    chn=中国 prc=中华人民共和国 roc=中华民国 twn=台湾 hkg=香港 mac=澳门 jpn=日本 kor=韩国 prk=朝鲜
    mng=蒙古 sgp=新加坡 sin=新加坡 mys=马来西亚 mas=马来西亚 tha=泰国 vnm=越南 vie=越南 phl=菲律宾
    phi=菲律宾 idn=印度尼西亚 ina=印度尼西亚 mmr=缅甸 khm=柬埔寨 lao=老挝 ind=印度 pak=巴基斯坦
    bgd=孟加拉国 npl=尼泊尔 lka=斯里兰卡 afg=阿富汗 kaz=哈萨克斯坦 uzb=乌兹别克斯坦 irn=伊朗
    irq=伊拉克 isr=以色列 sau=沙特阿拉伯 uae=阿联酋 qat=卡塔尔 syr=叙利亚 tur=土耳其 rus=俄罗斯
    urs=苏联 ussr=苏联 ukr=乌克兰 blr=白俄罗斯 pol=波兰 cze=捷克 svk=斯洛伐克 hun=匈牙利
    rou=罗马尼亚 bul=保加利亚 srb=塞尔维亚 cro=克罗地亚 grc=希腊 gre=希腊 ita=意大利 esp=西班牙
    prt=葡萄牙 por=葡萄牙 fra=法国 deu=德国 ger=德国 aut=奥地利 che=瑞士 sui=瑞士 nld=荷兰 ned=荷兰
    bel=比利时 lux=卢森堡 gbr=英国 uk=英国 eng=英格兰 sco=苏格兰 wal=威尔士 irl=爱尔兰 dnk=丹麦
    den=丹麦 nor=挪威 swe=瑞典 fin=芬兰 isl=冰岛 usa=美国 us=美国 can=加拿大 mex=墨西哥 cub=古巴
    bra=巴西 arg=阿根廷 chl=智利 per=秘鲁 ury=乌拉圭 uru=乌拉圭 ven=委内瑞拉 aus=澳大利亚 nzl=新西兰
    egy=埃及 zaf=南非 rsa=南非 nga=尼日利亚 ken=肯尼亚 eth=埃塞俄比亚 mar=摩洛哥
""")
