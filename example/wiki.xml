<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="en">
  <!-- A small wiki written for Mentionary's demo. Its titles are real; its text and page ids are not Wikipedia's. -->
  <siteinfo>
    <sitename>Example</sitename>
    <dbname>examplewiki</dbname>
    <base>https://en.wikipedia.org/wiki/Main_Page</base>
    <case>first-letter</case>
    <namespaces>
      <namespace key="0" />
      <namespace key="6">File</namespace>
      <namespace key="14">Category</namespace>
    </namespaces>
  </siteinfo>
  <page>
    <title>Mercury</title><ns>0</ns><id>1</id>
    <revision><text>'''Mercury''' may mean:
* [[Mercury (planet)]], the planet nearest the Sun
* [[Mercury (element)]], a liquid metal
* [[Mercury (mythology)]], a Roman god
{{disambiguation}}</text></revision>
  </page>
  <page>
    <title>Mercury (planet)</title><ns>0</ns><id>2</id>
    <revision><text>{{Infobox planet
| star = [[Sun]]
| neighbour = [[Venus]]
}}
'''Mercury''' is the smallest [[planet]] of the [[Solar System]], and the closest to the [[Sun]]. One orbit takes it 88 days. Mercury has no moon and almost no atmosphere, so its cratered surface bakes by day and freezes by night.

== Observation ==
A telescope shows Mercury only at dusk or dawn, low in the sky. Two spacecraft from [[NASA]] have mapped its craters.</text></revision>
  </page>
  <page>
    <title>Mercury (element)</title><ns>0</ns><id>3</id>
    <revision><text>'''Mercury''' is a [[chemical element]], and the one common [[metal]] that is liquid at room temperature. It is silvery, heavy and toxic. Mercury once filled every [[thermometer]], and miners used it to draw [[gold]] out of ore.

== Hazards ==
The vapour of mercury is a poison, and its compounds build up in fish.</text></revision>
  </page>
  <page>
    <title>Mercury (mythology)</title><ns>0</ns><id>4</id>
    <revision><text>'''Mercury''' is the god of trade and travellers in [[Roman mythology]]. As the messenger of the gods he wears winged sandals and carries a staff. Mercury is the son of [[Jupiter (mythology)|Jupiter]], and merchants kept his temple in [[Rome]].
[[Category:Roman gods]]</text></revision>
  </page>
  <page>
    <title>Quicksilver</title><ns>0</ns><id>5</id><redirect title="Mercury (element)" />
    <revision><text>#REDIRECT [[Mercury (element)]]</text></revision>
  </page>
  <page>
    <title>Sun</title><ns>0</ns><id>6</id>
    <revision><text>The '''Sun''' is the star at the centre of the [[Solar System]]. Its gravity holds each [[planet]] in orbit, from [[Mercury (planet)|Mercury]], the closest, out past [[Jupiter]]. Its light takes eight minutes to reach [[Earth]].
[[Category:Stars]]</text></revision>
  </page>
  <page>
    <title>Solar System</title><ns>0</ns><id>7</id>
    <revision><text>The '''Solar System''' is the [[Sun]] and all that orbits it. The four inner planets are rocky: [[Mercury (planet)|Mercury]], [[Venus]], [[Earth]] and [[Mars]]. Beyond them, [[Jupiter]] is the first of the giants.</text></revision>
  </page>
  <page>
    <title>Planet</title><ns>0</ns><id>8</id>
    <revision><text>A '''planet''' is a large round body in orbit around a star such as the [[Sun]]. Astronomers knew [[Mercury (planet)|Mercury]], [[Venus]], [[Mars]] and [[Jupiter]] long before the telescope, because they wander across the night sky.</text></revision>
  </page>
  <page>
    <title>Venus</title><ns>0</ns><id>9</id>
    <revision><text>'''Venus''' is the second [[planet]] from the [[Sun]]. Its thick atmosphere makes the surface hotter than that of [[Mercury (planet)|Mercury]], although its orbit is wider. It is nearly the size of [[Earth]].
[[Category:Planets]]</text></revision>
  </page>
  <page>
    <title>Earth</title><ns>0</ns><id>10</id>
    <revision><text>'''Earth''' is the third [[planet]] from the [[Sun]], between [[Venus]] and [[Mars]]. Oceans cover most of it, and one moon circles it.
[[Category:Planets]]</text></revision>
  </page>
  <page>
    <title>Mars</title><ns>0</ns><id>11</id>
    <revision><text>'''Mars''' is the fourth [[planet]] from the [[Sun]]. Iron in its dust makes it look red. Rovers from [[NASA]] have found dry river beds on Mars.
[[Category:Planets]]</text></revision>
  </page>
  <page>
    <title>Jupiter</title><ns>0</ns><id>12</id>
    <revision><text>'''Jupiter''' is the largest [[planet]] of the [[Solar System]], a giant of gas with dozens of moons. A small telescope shows its bands of cloud. The [[Sun]] is about a thousand times as heavy.
[[Category:Planets]]</text></revision>
  </page>
  <page>
    <title>Jupiter (mythology)</title><ns>0</ns><id>13</id>
    <revision><text>'''Jupiter''' is the king of the gods in [[Roman mythology]], and the lord of thunder. His great temple stood on a hill in [[Rome]]. He sends his son [[Mercury (mythology)|Mercury]] to carry messages to mortals.
[[Category:Roman gods]]</text></revision>
  </page>
  <page>
    <title>Roman mythology</title><ns>0</ns><id>14</id>
    <revision><text>'''Roman mythology''' is the body of stories that ancient [[Rome]] told of its gods. [[Jupiter (mythology)|Jupiter]] rules them, and [[Mercury (mythology)|Mercury]] is their swift messenger. Each god had a temple, priests and a festival.</text></revision>
  </page>
  <page>
    <title>Rome</title><ns>0</ns><id>15</id>
    <revision><text>'''Rome''' is the capital of [[Italy]]. Its ancient people worshipped the gods of [[Roman mythology]], and built temples to [[Jupiter (mythology)|Jupiter]] and to [[Mercury (mythology)|Mercury]], who watched over merchants.
[[Category:Cities in Italy]]</text></revision>
  </page>
  <page>
    <title>Chemical element</title><ns>0</ns><id>16</id>
    <revision><text>A '''chemical element''' is a substance whose atoms all have the same number of protons. Most are solid [[metal]]s such as [[gold]]. At room temperature only bromine and [[Mercury (element)|mercury]] are liquid.</text></revision>
  </page>
  <page>
    <title>Metal</title><ns>0</ns><id>17</id>
    <revision><text>A '''metal''' is a [[chemical element]] or an alloy that conducts heat and electricity. Heavy metals such as lead and [[Mercury (element)|mercury]] are toxic, and can poison water and fish.</text></revision>
  </page>
  <page>
    <title>Thermometer</title><ns>0</ns><id>18</id>
    <revision><text>A '''thermometer''' measures temperature. In the old kind, liquid [[Mercury (element)|mercury]] rises in a glass tube as it warms. A broken tube spills the toxic [[metal]], so most now hold alcohol.</text></revision>
  </page>
  <page>
    <title>Gold</title><ns>0</ns><id>19</id>
    <revision><text>'''Gold''' is a soft yellow [[metal]] and a [[chemical element]]. It dissolves in [[quicksilver]], which is why miners mixed the two.</text></revision>
  </page>
  <page>
    <title>NASA</title><ns>0</ns><id>20</id>
    <revision><text>'''NASA''' is the space agency of the [[United States]]. Its spacecraft have flown to [[Mars]], [[Jupiter]] and [[Mercury (planet)|Mercury]], and its engineers write much of their software in [[Python (programming language)|Python]].
[[Category:Space agencies]]</text></revision>
  </page>
  <page>
    <title>Java</title><ns>0</ns><id>21</id>
    <revision><text>[[File:Java relief.png|thumb|alt=A long island|The volcanoes of Java, east of [[Sumatra]]]]
'''Java''' is an island of [[Indonesia]], about {{convert|1000|km}} long. Half of the country's people live there, many in [[Jakarta]]. Volcanoes run the length of Java, and their ash feeds fields of rice and [[coffee]].
[[Category:Islands of Indonesia]]</text></revision>
  </page>
  <page>
    <title>Java (programming language)</title><ns>0</ns><id>22</id>
    <revision><text>'''Java''' is a [[programming language]] with classes and static types. Its [[compiler]] turns source code into bytecode for a virtual machine. [[James Gosling]] designed Java, and developers use it for servers and phone apps.</text></revision>
  </page>
  <page>
    <title>Indonesia</title><ns>0</ns><id>23</id>
    <revision><text>'''Indonesia''' is a country of thousands of islands in Asia. The most crowded island is [[Java]], where the capital [[Jakarta]] lies. Tigers and [[Python (snake)|python]]s live in the forests of [[Sumatra]].
[[Category:Countries in Asia]]</text></revision>
  </page>
  <page>
    <title>Jakarta</title><ns>0</ns><id>24</id>
    <revision><text>'''Jakarta''' is the largest city of [[Indonesia]]. It stands on the north coast of the island of [[Java]], and ferries sail from its port to [[Sumatra]].
[[Category:Cities in Indonesia]]</text></revision>
  </page>
  <page>
    <title>Sumatra</title><ns>0</ns><id>25</id>
    <revision><text>'''Sumatra''' is an island of [[Indonesia]], across a narrow strait from [[Java]]. Farmers grow [[coffee]] on the slopes of its volcanoes.
[[Category:Islands of Indonesia]]</text></revision>
  </page>
  <page>
    <title>Coffee</title><ns>0</ns><id>26</id>
    <revision><text>'''Coffee''' is a drink brewed from roasted beans. Dutch traders planted it on [[Java]], and [[Indonesia]] still exports a large crop, though less than [[Brazil]].</text></revision>
  </page>
  <page>
    <title>Programming language</title><ns>0</ns><id>27</id>
    <revision><text>A '''programming language''' is a notation for writing software. Code in [[Java (programming language)|Java]] or [[C++]] goes through a [[compiler]], while a script in [[Python (programming language)|Python]] runs in an interpreter.</text></revision>
  </page>
  <page>
    <title>Compiler</title><ns>0</ns><id>28</id>
    <revision><text>A '''compiler''' is a program that translates source code in a [[programming language]] into code that a machine can run. Compilers for [[Java (programming language)|Java]] and [[C++]] check types, and report errors before the program starts.</text></revision>
  </page>
  <page>
    <title>C++</title><ns>0</ns><id>29</id>
    <revision><text>'''C++''' is a [[programming language]] for fast software. It lent its syntax to [[Java (programming language)|Java]], and developers often write libraries for [[Python (programming language)|Python]] in it.
[[Category:Programming languages]]</text></revision>
  </page>
  <page>
    <title>James Gosling</title><ns>0</ns><id>30</id>
    <revision><text>'''James Gosling''' is a computer scientist from [[Canada]]. He designed the [[programming language]] [[Java (programming language)|Java]], and wrote its first [[compiler]].

[[Category:Living people]]</text></revision>
  </page>
  <page>
    <title>Python (programming language)</title><ns>0</ns><id>31</id>
    <revision><text>'''Python''' is a [[programming language]] that marks blocks of code by indentation. [[Guido van Rossum]] wrote its first interpreter. Developers choose Python for scripts, web servers and data analysis, and install its libraries as packages.</text></revision>
  </page>
  <page>
    <title>Guido van Rossum</title><ns>0</ns><id>32</id>
    <revision><text>'''Guido van Rossum''' is a programmer from the [[Netherlands]]. He created the [[programming language]] [[Python (programming language)|Python]], and reviewed its code for many years.

[[Category:Living people]]</text></revision>
  </page>
  <page>
    <title>Python (snake)</title><ns>0</ns><id>33</id>
    <revision><text>A '''python''' is a large [[snake]] of Africa, Asia and Australia. It has no venom: a python coils around its prey, squeezes, and swallows it whole. The longest hunt in the forests of [[Indonesia]].</text></revision>
  </page>
  <page>
    <title>Snake</title><ns>0</ns><id>34</id>
    <revision><text>A '''snake''' is a reptile without legs. Some kill with venom. Others, like the [[Python (snake)|python]], wait in the forest and crush their prey in their coils.</text></revision>
  </page>
  <page>
    <title>Jove</title><ns>0</ns><id>35</id><redirect title="Jupiter (mythology)" />
    <revision><text>#REDIRECT [[Jupiter (mythology)]]</text></revision>
  </page>
</mediawiki>
