"""The database's own index of each passage's words.

A restore runs this on a database whose other tables were just dropped, so it first removes what is no
model's table: the old index, and pgvector's copies.
"""

from typing import Any

from django.db import migrations

SQLITE = [
    """CREATE VIRTUAL TABLE knowledge_words
       USING fts5(words, content=knowledge_passage, content_rowid=id, tokenize=ascii)""",
    """CREATE TRIGGER knowledge_words_insert AFTER INSERT ON knowledge_passage BEGIN
           INSERT INTO knowledge_words (rowid, words) VALUES (new.id, new.words);
       END""",
    """CREATE TRIGGER knowledge_words_delete AFTER DELETE ON knowledge_passage BEGIN
           INSERT INTO knowledge_words (knowledge_words, rowid, words) VALUES ('delete', old.id, old.words);
       END""",
]
POSTGRESQL = [
    """ALTER TABLE knowledge_passage ADD COLUMN lexemes tsvector
       GENERATED ALWAYS AS (array_to_tsvector(string_to_array(words, ' '))) STORED""",
    # Every search reads the whole list of pending entries, so it is kept short.
    """CREATE INDEX knowledge_words ON knowledge_passage USING gin (lexemes)
       WITH (gin_pending_list_limit = 256)""",
]


def drop(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "sqlite":
        editor.execute("DROP TRIGGER IF EXISTS knowledge_words_insert")
        editor.execute("DROP TRIGGER IF EXISTS knowledge_words_delete")
        editor.execute("DROP TABLE IF EXISTS knowledge_words")
        return
    editor.execute("ALTER TABLE knowledge_passage DROP COLUMN IF EXISTS lexemes")
    for table in editor.connection.introspection.table_names():
        if table.startswith("knowledge_vectors_"):
            editor.execute(f"DROP TABLE {table}")


def create(apps: Any, editor: Any) -> None:
    drop(apps, editor)
    for statement in SQLITE if editor.connection.vendor == "sqlite" else POSTGRESQL:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("knowledge", "0001_initial")]
    operations = [migrations.RunPython(create, drop)]
