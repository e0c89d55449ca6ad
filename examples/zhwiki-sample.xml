<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="zh">
  <siteinfo>
    <sitename>Sample pages written for w2v</sitename>
    <dbname>zhwiki</dbname>
    <case>first-letter</case>
    <namespaces>
      <namespace key="0" case="first-letter" />
      <namespace key="6" case="first-letter">File</namespace>
      <namespace key="10" case="first-letter">Template</namespace>
      <namespace key="14" case="first-letter">Category</namespace>
    </namespaces>
  </siteinfo>
  <page>
    <title>學院</title>
    <ns>0</ns>
    <id>1</id>
    <revision>
      <id>101</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text xml:space="preserve">{{NoteTA
|G1=Education
|1=zh-cn:本科生;zh-tw:大學部學生;
|2=zh-cn:信息;zh-tw:資訊;
}}
{{Otheruses|subject=教育機構|other=學術團體|科學院}}
[[File:Campus gate.jpg|thumb|220px|一所[[師範學院]]的校門]]
'''學院'''（{{lang-en|college}}）是從事[[高等教育]]的機構。這個名稱既可以指一所獨立的學校，也可以指[[大學]]裡按學科劃分的教學單位&lt;ref&gt;{{cite book |title=示例書目 |year=2001 |page=12}}&lt;/ref&gt;。

== 類型 ==
獨立設置的學院通常專注於少數幾個學科，規模比綜合性大學小。常見的有：
* [[師範學院]]，培養中學和小學的教師；
* [[醫學院]]，培養醫生，多設有附屬醫院；
* [[音樂學院]]和美術學院，以術科考試招生。

大學內部的學院由若干學系組成，例如工學院之下可以設機械系、電機系和資訊系。大學部學生一般修業四年，研究生則跟隨教授從事研究&lt;ref name=&quot;年限&quot; /&gt;。

{| class=&quot;wikitable&quot;
|+ 常見的修業年限
! 學位 !! 年限
|-
| 學士 || style=&quot;text-align:right&quot; | 4
|-
| 碩士 || style=&quot;text-align:right&quot; | 2
|}

== 參見 ==
* [[書院]]

== 參考文獻 ==
{{Reflist|refs=&lt;ref name=&quot;年限&quot;&gt;各地的規定不同。&lt;/ref&gt;}}

[[Category:高等教育]]
[[en:College]]</text>
    </revision>
  </page>
  <page>
    <title>大學</title>
    <ns>0</ns>
    <id>2</id>
    <revision>
      <id>102</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text xml:space="preserve">{{Infobox 機構類型
| 名稱 = 大學
| 圖片 = [[File:Library hall.jpg|200px]]
| 下設 = {{hlist|學院|學系|研究所}}
}}
'''{{PAGENAME}}'''（{{lang|la|universitas}}）是兼顧教學與研究、有權授予[[學位]]的學校。一所大學通常設有文學院、理學院、法學院和醫學院等多個[[學院]]。

== 歷史 ==
歐洲最早的大學出現在[[中世紀]]，起初是教師或學生組成的行會。{{link-en|博洛尼亞大學|University of Bologna}}以法學著稱，[[巴黎大學]]則以神學聞名。&lt;!-- 待補：亞洲的早期學府 --&gt;

中國的近代大學始於十九世紀末。[[京師大學堂]]創辦於{{Start date|1898}}，後來改名為[[北京大學]]。

== 校園生活 ==
學生在圖書館裡看著教授指定的著作，在實驗室裡做實驗，課餘參加各種社團。{{Citation needed|date=2020年1月}}

== 外部連結 ==
* [https://example.org/universities 大學名錄]

{{Authority control}}
[[分類:大學| ]]</text>
    </revision>
  </page>
  <page>
    <title>電腦</title>
    <ns>0</ns>
    <id>3</id>
    <revision>
      <id>103</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text xml:space="preserve">-{H|zh-cn:内存;zh-tw:記憶體;}--{H|zh-cn:程序;zh-tw:程式;}-
'''-{zh-cn:计算机;zh-tw:電腦}-'''是按照程式自動處理資料的機器，主要由[[中央處理器|處理器]]、記憶體和輸入輸出裝置組成。使用者透過鍵盤和-{zh-hans:鼠标;zh-hant:滑鼠}-下達指令。

== 原理 ==
處理器從記憶體中逐條取出指令並加以執行。一個位元組有8個位元，可以表示2&lt;sup&gt;8&lt;/sup&gt;種不同的值。下面的程式用&lt;code&gt;print&lt;/code&gt;輸出一行文字：
&lt;syntaxhighlight lang=&quot;python&quot;&gt;
print(&quot;你好&quot;)
&lt;/syntaxhighlight&gt;
許多大學的工學院都開設程式設計課程，學生由此學習[[演算法]]和資料結構。

== 註釋 ==
&lt;references /&gt;
[[Category:電腦]]</text>
    </revision>
  </page>
  <page>
    <title>長江</title>
    <ns>0</ns>
    <id>4</id>
    <revision>
      <id>104</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text xml:space="preserve">{{Coord|31|23|N|121|59|E|display=title}}
'''長江'''（{{Audio|Changjiang.ogg|發音}}）是[[亞洲]]最長的河流，全長約{{convert|6300|km|mi}}，流域面積約{{formatnum:1800000}}平方公里。它自西向東流經[[重慶市|重慶]]、[[武漢市|武漢]]和[[南京市|南京]]，在[[上海市|上海]]注入[[東海]]。

== 來源 ==
長江發源於[[青藏高原]]的唐古拉山脈，上游的河水主要來自冰雪融水，中下游則以降雨為主。

&lt;gallery&gt;
Gorge.jpg|峽谷
Bridge.jpg|大橋
&lt;/gallery&gt;

== 文學 ==
歷代詩人留下許多描寫長江的詩句。[[杜甫]]（{{bd|712年||770年|}}）在{{書名|登高}}中寫道：
{{Cquote|無邊落木蕭蕭下，不盡長江滾滾來。}}

== 參考資料 ==
* {{cite web |url=https://example.org/river |title=示例網頁}}
__NOTOC__
[[Category:中國河流]]</text>
    </revision>
  </page>
  <page>
    <title>王子</title>
    <ns>0</ns>
    <id>5</id>
    <revision>
      <id>105</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text xml:space="preserve">'''王子'''是[[國王]]的兒子，國王的女兒則稱為[[公主]]。在多數君主國，國王去世後由最年長的王子或公主繼承王位，男性君主稱國王，女性君主稱[[女王]]。

在[[童話]]裡，王子常常是勇敢的年輕男子，公主則是聰明善良的女子。{{tsl|fr|Le Petit Prince|小王子|《小王子》}}的主角卻是一個來自小行星&amp;nbsp;B612的孩子。

{{Royalty-stub}}
[[Category:貴族頭銜]]</text>
    </revision>
  </page>
  <page>
    <title>高等學府</title>
    <ns>0</ns>
    <id>6</id>
    <redirect title="大學" />
    <revision>
      <id>106</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text xml:space="preserve">#REDIRECT [[大學]]</text>
    </revision>
  </page>
  <page>
    <title>Template:Royalty-stub</title>
    <ns>10</ns>
    <id>7</id>
    <revision>
      <id>107</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text xml:space="preserve">&lt;div class=&quot;stub&quot;&gt;這是一篇與王室有關的小作品。&lt;/div&gt;&lt;noinclude&gt;[[Category:小作品模板]]&lt;/noinclude&gt;</text>
    </revision>
  </page>
</mediawiki>
