// Runs files of SQL in one DuckDB, and prints the rows of each as a line of JSON.
import { readFileSync } from 'node:fs';
import process from 'node:process';
import { DuckDBInstance } from '@duckdb/node-api';

const database = await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' });
const connection = await database.connect();
for (const path of process.argv.slice(2)) {
    const result = await connection.runAndReadAll(readFileSync(path, 'utf8'));
    const rows = result.getRowObjects();
    console.log(
        JSON.stringify(rows, (_, cell) => (typeof cell === 'bigint' ? Number(cell) : cell)),
    );
}
