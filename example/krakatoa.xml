<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="en">
  <!-- An article that was written after wiki.xml, as Special:Export would give it. Its text is not Wikipedia's. -->
  <siteinfo>
    <sitename>Example</sitename>
    <dbname>examplewiki</dbname>
  </siteinfo>
  <page>
    <title>Krakatoa</title><ns>0</ns><id>101</id>
    <revision>
      <id>1001</id>
      <timestamp>2026-01-05T09:30:00Z</timestamp>
      <text>{{Infobox mountain}}
'''Krakatoa''' is a volcano in the strait west of [[Java (island)|Java]], in [[Indonesia]]. Krakatoa erupted in 1883, and its ash reddened sunsets around the world.</text>
    </revision>
  </page>
</mediawiki>
