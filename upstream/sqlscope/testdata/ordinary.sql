-- Statements of the kinds that people, embeds, plugins and clients send to SiYuan. An empty line parts them.
-- $doc, $block and $notebook stand for ids.
SELECT * FROM blocks WHERE id='$block'

select * from blocks where id = "$block";

SELECT hpath FROM blocks WHERE id = '$doc' AND type = 'd'

SELECT * FROM blocks WHERE content LIKE'%plan%' AND type = 'p' AND hpath NOT LIKE '%Archive%'

SELECT * FROM blocks WHERE (content LIKE '%计划%' OR memo LIKE '%it''s%') AND type IN ('h','p') ORDER BY updated DESC LIMIT 2

SELECT * FROM blocks WHERE content LIKE '%100\%%' ESCAPE '\' LIMIT 10

SELECT * FROM blocks WHERE type='d' AND tag LIKE '%#work#%' AND box='$notebook' LIMIT 10

SELECT * FROM blocks WHERE type='d' ORDER BY updated DESC LIMIT 10 OFFSET 10

SELECT * FROM blocks WHERE root_id='$doc' AND parent_id='$doc' ORDER BY sort LIMIT 1

SELECT COUNT(*) as count FROM blocks WHERE parent_id='$doc' AND id!='$block'

SELECT count(*) FROM (SELECT * FROM blocks ORDER BY random() LIMIT 3)

SELECT * FROM blocks WHERE markdown LIKE '%[ ]%' AND subtype = 't' AND type = 'i'

SELECT * FROM blocks WHERE type='i' AND subtype='t' AND markdown LIKE '%[ ] %'
AND parent_id NOT IN (SELECT id FROM blocks WHERE subtype='t' AND type='i') ORDER BY created DESC LIMIT 0, 20

SELECT * FROM blocks WHERE content REGEXP '^\d{4}-\d\d' AND type='d'

SELECT * FROM blocks WHERE updated > strftime('%Y%m%d%H%M%S', datetime('now', '-7 day', 'localtime')) AND type='d'

SELECT substr(created,1,8) AS day, count(*) AS blocks, sum(length) FROM blocks WHERE type='p' GROUP BY day ORDER BY day DESC LIMIT 365

SELECT box, type, count(*) FROM blocks GROUP BY box, type

SELECT * FROM blocks WHERE id IN (
  SELECT block_id FROM attributes a
  WHERE a.name='custom-status' AND a.value='open' OR a.name='custom-priority' AND a.value='1'
  GROUP BY block_id HAVING count(*)=2);

SELECT b.* FROM blocks b JOIN attributes a ON a.block_id=b.id WHERE a.name LIKE 'custom-dailynote-%' ORDER BY a.value DESC

SELECT b.id, p.value AS priority, s.value AS status FROM blocks b
LEFT JOIN attributes p ON p.block_id=b.id AND p.name='custom-priority'
LEFT JOIN attributes s ON s.block_id=b.id AND s.name='custom-status' WHERE b.root_id='$doc'

SELECT b.id, (SELECT value FROM attributes WHERE block_id=b.id AND name='custom-priority') AS priority FROM blocks b WHERE b.type='p' ORDER BY priority DESC LIMIT 20

SELECT * FROM blocks WHERE id IN (SELECT block_id FROM refs WHERE def_block_id='$block') ORDER BY updated DESC

SELECT b.content, d.content AS title FROM refs r JOIN blocks b ON b.id=r.block_id JOIN blocks d ON d.id=r.root_id WHERE r.def_block_root_id='$doc'

SELECT d.content, count(*) AS n FROM refs r, blocks d WHERE d.id=r.def_block_root_id GROUP BY d.id ORDER BY n DESC LIMIT 10

SELECT d.id, count(r.id) AS n FROM blocks d LEFT JOIN refs r ON r.def_block_root_id=d.id WHERE d.type='d' GROUP BY d.id ORDER BY n DESC LIMIT 10

SELECT d.content, (SELECT count(*) FROM refs WHERE def_block_root_id=d.id) AS n FROM blocks d WHERE d.type='d' ORDER BY n DESC LIMIT 10

SELECT * FROM blocks WHERE type='d' AND id NOT IN (SELECT def_block_root_id FROM refs) AND id NOT IN (SELECT root_id FROM refs)

SELECT * FROM blocks d WHERE type='d' AND NOT EXISTS (SELECT 1 FROM refs r WHERE r.def_block_root_id=d.id OR r.root_id=d.id)

SELECT r.* FROM refs r LEFT JOIN blocks b ON b.id=r.def_block_id WHERE b.id IS NULL

SELECT a.root_id, a.def_block_root_id FROM refs a JOIN refs b ON a.root_id=b.def_block_root_id AND b.root_id=a.def_block_root_id

SELECT * FROM blocks WHERE type='d' AND id NOT IN (SELECT root_id FROM blocks WHERE type<>'d' AND content<>'')

SELECT d.hpath, (SELECT sum(length) FROM blocks WHERE root_id=d.id AND type='p') AS size FROM blocks d WHERE type='d' ORDER BY size DESC LIMIT 10

SELECT b.content, d.content AS title FROM blocks b LEFT JOIN blocks d ON d.id=b.root_id WHERE b.content LIKE '%plan%' LIMIT 20

SELECT c.content FROM blocks h JOIN blocks c ON c.parent_id=h.id WHERE h.type='h' AND h.content LIKE '%plan%'

SELECT p.content FROM blocks l JOIN blocks i ON i.parent_id=l.id JOIN blocks p ON p.parent_id=i.id JOIN blocks d ON d.id=l.root_id WHERE l.type='l' AND d.hpath LIKE '/daily%'

SELECT DISTINCT a.root_id FROM blocks a JOIN blocks b ON a.root_id=b.root_id WHERE a.content LIKE '%plan%' AND b.content LIKE '%budget%'

SELECT a.id, b.id AS twin FROM blocks a JOIN blocks b ON a.content=b.content AND a.id<b.id WHERE a.type='d' AND b.type='d'

SELECT * FROM blocks WHERE type='d' AND path LIKE '%/$doc/%' ORDER BY hpath

SELECT c.hpath FROM blocks p JOIN blocks c ON c.hpath LIKE p.hpath || '/%' AND c.box=p.box WHERE p.id='$doc' AND c.type='d'

SELECT p.hpath, count(*) AS children FROM blocks p JOIN blocks c ON c.path LIKE '%' || p.id || '/%' WHERE p.type='d' AND c.type='d' GROUP BY p.id

SELECT hpath FROM blocks p WHERE type='d' AND NOT EXISTS (SELECT 1 FROM blocks c WHERE c.type='d' AND c.path LIKE '%' || p.id || '/%')

SELECT * FROM blocks WHERE type='p' AND content LIKE '%' || (SELECT content FROM blocks WHERE id='$doc') || '%' AND root_id<>'$doc'

SELECT content, count(DISTINCT root_id) AS documents FROM spans WHERE type LIKE '%tag%' GROUP BY content ORDER BY 2 DESC

SELECT b.* FROM blocks b JOIN spans s ON s.block_id=b.id WHERE s.type LIKE '%mark%' ORDER BY b.updated DESC LIMIT 30

SELECT * FROM blocks b WHERE type='p' AND EXISTS (SELECT 1 FROM spans s WHERE s.block_id=b.id AND s.type LIKE '%tag%')

SELECT b.id, (SELECT group_concat(content) FROM spans s WHERE s.block_id=b.id) AS marks FROM blocks b WHERE b.content LIKE '%plan%' LIMIT 20

SELECT a.content, b.content AS beside, count(*) AS n FROM spans a JOIN spans b ON a.root_id=b.root_id AND a.content<b.content
WHERE a.type LIKE '%tag%' AND b.type LIKE '%tag%' GROUP BY 1, 2 ORDER BY n DESC LIMIT 20

SELECT a.path, b.hpath FROM assets a JOIN blocks b ON b.id=a.block_id WHERE a.path LIKE '%.png'

SELECT '[' || content || '](siyuan://blocks/' || id || ')' AS link, printf('%s-%s', substr(updated,1,4), substr(updated,5,2)) AS month,
replace(replace(hpath, '/', ' > '), char(10), ' ') AS place FROM blocks WHERE type='d'

SELECT root_id, group_concat(content, char(10)) AS body FROM blocks WHERE type='p' GROUP BY root_id HAVING body LIKE '%plan%' AND body LIKE '%budget%' LIMIT 5

SELECT id, content FROM blocks WHERE type='d' AND content LIKE '%plan%' UNION SELECT block_id, value FROM attributes WHERE name='alias' ORDER BY 2

SELECT * FROM (SELECT id, box, row_number() OVER (PARTITION BY box ORDER BY updated DESC, id) AS n FROM blocks WHERE type='d') WHERE n<=3

WITH RECURSIVE tree AS (
  -- 顶层: the notebook's documents, or one of them
  SELECT b.id, b.content as name, b.path, 0 as depth FROM blocks b
  WHERE b.type = 'd' AND ((b.box = '$notebook' AND b.parent_id = '') OR b.id = '$notebook')
  UNION ALL
  SELECT b.id, b.content as name, b.path, t.depth + 1 as depth FROM blocks b INNER JOIN tree t ON b.parent_id = t.id
  WHERE b.type = 'd' AND t.depth < 3
)
SELECT * FROM tree ORDER BY depth, path;

WITH RECURSIVE up(id, parent_id, trail) AS (SELECT id, parent_id, type FROM blocks WHERE id='$block'
UNION ALL SELECT b.id, b.parent_id, b.type || ' > ' || up.trail FROM blocks b, up WHERE b.id=up.parent_id) SELECT * FROM up

WITH RECURSIVE down AS (SELECT * FROM blocks WHERE id='$doc' UNION ALL SELECT b.* FROM blocks b JOIN down ON b.parent_id=down.id) SELECT id, type FROM down LIMIT 500

WITH RECURSIVE linked(id) AS (SELECT '$doc' UNION SELECT r.def_block_root_id FROM refs r JOIN linked ON r.root_id=linked.id)
SELECT b.content FROM linked JOIN blocks b USING (id)

WITH RECURSIVE days(day) AS (SELECT date('2025-01-01') UNION ALL SELECT date(day,'+1 day') FROM days WHERE day<'2025-01-30')
SELECT day, count(b.id) FROM days LEFT JOIN blocks b ON substr(b.created,1,8)=replace(day,'-','') AND b.type='d' GROUP BY day
