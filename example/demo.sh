#!/bin/sh
# Builds the example wiki in a folder of its own, links text, teaches a mention a new sense, and adds an article.
set -eu
example=$(cd "$(dirname "$0")" && pwd)
MENTIONARY_HOME=${1:?Give an empty folder for the demo.}
mkdir -p "$MENTIONARY_HOME"
# Away from the user's own settings and .env, so that the demo cannot touch a real registry or cluster.
cd "$MENTIONARY_HOME"
for name in $(env | sed -n 's/^\(MENTIONARY_[A-Z_]*\)=.*/\1/p'); do unset "$name"; done
export MENTIONARY_HOME="$PWD"

heading() { printf '\n== %s\n' "$1"; }
link() {
    printf '\n%s\n' "$1"
    mentionary link --format table --explain "$1"
}
errand="Yesterday Jove summoned Mercury."
eruption="Ash from Krakatoa fell on Java."
comedy="My favourite Python sketch is the one that John Cleese performed with a parrot."

heading "Build the example wiki."
mentionary build "$example/wiki.xml"

heading "The context decides."
link "Mercury is the closest planet to the Sun."
link "The broken thermometer leaked toxic mercury."
link "James Gosling wrote a compiler for Java. Gosling is from Canada."
link "Farmers grow coffee on the volcanoes of Java."

heading "No article says 'Jove', so only the link graph knows which Mercury goes with him."
for method in prior local graph full; do
    printf '\n%s: %s\n' "$method" "$errand"
    mentionary link --format table --explain --method "$method" "$errand"
done

heading "The wiki has never heard of Monty Python."
link "$comedy"

heading "Three examples teach it."
mentionary retrain Python --examples "$example/monty-python.jsonl"
link "$comedy"

heading "The old senses still work."
link "She wrote the script in Python."
link "A python coiled around its prey."

heading "A catalogue adds your own entities, and gives your ids to the wiki's."
mentionary catalogue load "$example/clients.csv"
link "Mercury delivers parcels by van for NASA, said Ada Okonkwo."
link "Mercury is the closest planet to the Sun."

heading "Someone writes a new article, and the release catches up."
link "$eruption"
mentionary catch-up "$example/krakatoa.xml"
link "$eruption"

heading "Every version is on record."
mentionary show Python
echo
mentionary releases
