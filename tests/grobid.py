"""An invented paper in TEI, and a stand-in for a GROBID server on the loopback."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from tests.pdfs import TITLE
from tests.samples import TEXT

BODY = """
<div><head n="1">Introduction</head>
  <p><s>Rows are long <ref type="bibr">(Quill, 2030)</ref>.</s><s>Cells are
  small<ref type="foot">1</ref>.</s></p>
  <formula>w = x<label>(1)</label></formula><p>Here w is the <hi>width</hi>.</p></div>
<figure><head>Figure 1:</head><label>1</label><figDesc>A row.</figDesc></figure>
<figure><head>Figure 1:</head><label>1</label><figDesc>Its second half.</figDesc></figure>
<figure><figDesc>Stray text.</figDesc></figure>
<figure type="table"><label>1</label><table><row><cell>7</cell></row></table></figure>
<note place="foot"><p>Mostly.</p></note>
"""
BACK = """
<div type="acknowledgement"><div><p>We thank the tables.</p></div></div>
<div type="annex"><div><head>A Proofs</head><p>It holds.</p><formula>x = x</formula></div>
  <figure><label>2</label></figure></div>
<div type="references"><listBibl><biblStruct><analytic><title>On rows</title>
  <author><persName><forename>Ann</forename><surname>Writer</surname></persName></author></analytic>
  <monogr><title>Tables</title><imprint><date when="2030-01"/></imprint></monogr>
</biblStruct></listBibl></div>
"""


def paper_tei(title=TITLE, abstract=TEXT, body=BODY, back=BACK, arxiv_id=""):
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
<titleStmt><title level="a" type="main">{title}</title></titleStmt>
<sourceDesc><biblStruct><analytic><author>
  <persName><forename>Ada</forename><surname>Quill</surname></persName><email>a@lark.test</email>
</author></analytic><idno type="arXiv">{arxiv_id}</idno></biblStruct></sourceDesc></fileDesc>
<profileDesc><abstract><div><p>{abstract}</p></div></abstract></profileDesc></teiHeader>
<text><body>{body}</body><back>{back}</back></text></TEI>""".encode()


@contextmanager
def grobid(*replies):
    """Gives its URL and the requests that it gets. Each reply is a status and a body."""
    waiting, requests = list(replies), []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append((self.path, self.rfile.read(int(self.headers["Content-Length"]))))
            status, body = waiting.pop(0)
            if status:
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/", requests
        finally:
            server.shutdown()
